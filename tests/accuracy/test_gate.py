from benchmarks.gate import BAD_F1, GOOD_F1, trials
from stocktake.html.page import PageList

PAGES = 30  # The benchmark takes all.


def test_the_gate_fails_damaged_rules_and_passes_sound_ones(induced):
    site = induced.site
    found = list(trials(PageList(list(site.pages)[:PAGES]), site.gold[:PAGES], site.knowledge, induced.rules))
    assert {trial.outcome for trial in found if trial.true_f1 < BAD_F1 - 0.05} == {"failed"}
    assert {trial.outcome for trial in found if trial.true_f1 > GOOD_F1} == {"passed"}
