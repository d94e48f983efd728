"""Each fault ends in a correct catalog after the retry, or in a clear error with the last good one intact."""

import multiprocessing
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from itertools import count

import pytest

from stocktake.pipeline.check import check
from stocktake.pipeline.fetch import begin, fetch
from stocktake.pipeline.job import Job
from stocktake.pipeline.knowledge import snapshot_knowledge
from stocktake.pipeline.learn import learn
from stocktake.pipeline.publish import publish
from stocktake.pipeline.repair import repair
from stocktake.pipeline.rulebook import Rulebook
from stocktake.pipeline.shards import extract_shard, plan_shards
from stocktake.sites.files import load_site
from stocktake.storage import open_store
from stocktake.storage.local import LocalStore
from tests.pipeline.shops import DAY, catalog_products, catalog_specs, query, true_products, true_specs

# The tasks of a night with a repair, and whether to kill each at all of its writes or at the first alone.
STEPS = [
    (begin, (), True),
    (snapshot_knowledge, (), True),
    (fetch, (), True),
    (learn, (), True),
    (plan_shards, (0,), True),
    (extract_shard, (0, 0), True),
    (check, (0,), False),
    (repair, (1,), False),
    (plan_shards, (1,), True),
    (extract_shard, (1, 0), True),
    (check, (1,), False),
    (publish, (), True),
]


def task(home, site_file, day, step, arguments, fatal_write):
    """Runs a step as a retry of one Airflow run, and dies with a file written but not yet in place."""
    writes, writing = count(1), LocalStore.writing

    @contextmanager
    def writing_until_killed(store, key):
        with writing(store, key) as path:
            yield path
            if next(writes) == fatal_write:
                os.kill(os.getpid(), signal.SIGKILL)

    LocalStore.writing = writing_until_killed
    step(Job(open_store(home), load_site(site_file), day, "one run"), *arguments)


def catalog(nights):
    return catalog_products(nights.home), catalog_specs(nights.home)


def truth(shop):
    return true_products(shop), true_specs(shop)


def test_sigkill_at_every_step(shop, learnt):
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(["great_expectations", "stocktake.pipeline.runner", "stocktake.induce.site"])
    before = truth(shop)
    shop.design = "modern"
    shop.products[0].reprice("3.33")
    with (learnt.file.parent / "demo.jsonl").open("a") as knowledge:
        knowledge.write('{"name": "A new lamp", "features": {"Weight": "1 kg"}}\n')
    for step, arguments, at_every_write in STEPS:
        for write in count(1) if at_every_write else (1, None):
            process = processes.Process(
                target=task, args=(learnt.home, learnt.file, learnt.day + DAY, step, arguments, write)
            )
            process.start()
            process.join()
            assert catalog(learnt) == before or (step is publish and catalog(learnt) == truth(shop))
            if process.exitcode != -signal.SIGKILL:
                break
        assert (process.exitcode, write != 1) == (0, True), step
    learnt.assert_right()
    assert query(learnt.home, "SELECT status, repairs FROM runs ORDER BY day") == [("passed", 0), ("passed", 1)]


@contextmanager
def small_disk(folder):
    folder.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", folder], capture_output=True).returncode:
        pytest.xfail("needs the right to mount a tmpfs")
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def test_a_full_disk(shop, learnt, tmp_path, capsys):
    with small_disk(disk := tmp_path / "disk"):
        learnt.home = shutil.copytree(learnt.home, disk / "home")
        before = truth(shop)
        shop.products[0].reprice("3.33")
        learnt.day += DAY
        for free in (0, 30_000, 120_000, 600_000):  # So that it fills in different steps.
            (disk / "ballast").write_bytes(bytes(shutil.disk_usage(disk).free - free))
            capsys.readouterr()
            assert learnt.command("run", learnt.file, "--date", learnt.day) == 1
            assert re.search("No space left|disk is full", capsys.readouterr().err)
            assert catalog(learnt) == before
            (disk / "ballast").unlink()
        assert learnt.command("run", learnt.file, "--date", learnt.day) == 0
        learnt.assert_right()


def test_a_corrupt_rule_file_is_induced_again_unless_it_is_pinned(shop, learnt, capsys):
    rulebook = Rulebook(learnt.store, "demo")
    rulebook.pin(version := rulebook.ledger().current)
    path = learnt.home / f"sites/demo/rules/{version}.json"
    path.write_bytes(path.read_bytes()[:900])
    assert learnt.next() == 1
    assert "the pinned rules cannot be read" in capsys.readouterr().err
    learnt.assert_right()
    rulebook.pin(None)
    shop.products[0].reprice("3.33")
    assert learnt.next() == 0
    learnt.assert_right()


def test_a_truncated_archive_fails_its_day_and_the_next_night_fetches_afresh(shop, learnt, capsys):
    learnt.configure(quality={"repairs": 0})
    shutil.rmtree(learnt.home / "sites/demo/extracted")
    for path in (learnt.home / "sites/demo/archive/warc").iterdir():
        os.truncate(path, path.stat().st_size // 2)
    job = Job(learnt.store, load_site(learnt.file), learnt.day, "a backfill", backfill=True)
    begin(job)
    learn(job)
    assert "the archive is damaged" in check(job, 0).reason
    assert publish(job).status == "failed"
    learnt.assert_right()
    shop.products[0].reprice("3.33")
    assert learnt.next() == 0
    learnt.assert_right()


def test_two_runs_of_one_site_at_once(shop, learnt):
    shop.products[0].reprice("3.33")
    command = [sys.executable, "-m", "stocktake", "run", learnt.file, "--home", learnt.home, "--date"]
    runs = [subprocess.Popen([*command, str(learnt.day + DAY * ahead)]) for ahead in (1, 1, 2)]
    assert [run.wait() for run in runs] == [0, 0, 0]
    learnt.assert_right()
    days = query(learnt.home, "SELECT count(*) FROM price_history WHERE variant_id IS NULL GROUP BY day")
    assert days == [(len(shop.products),)] * 3
