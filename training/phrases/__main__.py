"""Trains the phrase model, or scores it on languages that it has not seen.

python -m training.phrases DATA                     writes the shipped file
python -m training.phrases DATA --without de pl vi  scores a model that lacks these languages, and writes nothing
"""

from __future__ import annotations

import argparse
from pathlib import Path

import numpy as np

from stocktake.text.phrase_model import FILE, PhraseModel
from training.phrases import background, examples, export, pretrained, scoring
from training.phrases.neighbours import Neighbours
from training.phrases.network import train


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of labelled sets, whose pages give unrelated text")
    parser.add_argument("--without", nargs="+", default=[], metavar="LANGUAGE", help="leave these out, and score them")
    parser.add_argument("--errors", action="store_true", help="with --without, list the phrases that were wrong")
    parser.add_argument("--cache", type=Path, default=Path(".cache/phrases"), help="for the pretrained vectors")
    arguments = parser.parse_args()
    phrases, lines = examples.listed(), background.lines_of(arguments.data)
    if not lines:
        parser.error(f"{arguments.data} holds none of the labelled sets")
    if unknown := set(arguments.without) - {phrase.language for phrase in phrases}:
        parser.error(f"the lexicon has no language {', '.join(sorted(unknown))}")
    vectors = pretrained.load(arguments.cache)
    kept = [phrase for phrase in phrases if phrase.language not in arguments.without]
    network = train(kept, vectors, Neighbours(phrases, vectors, arguments.cache), background.unrelated(lines, phrases))
    arrays = export.arrays_of(network)
    if not arguments.without:
        np.savez(FILE, **arrays)
        print(f"Wrote {FILE}: {len(phrases)} phrases, {len(lines)} lines of pages")
        return
    model = PhraseModel(arrays)
    answered = [(phrase, scoring.answer(model, phrase)) for phrase in phrases if phrase.language in arguments.without]
    for phrase, answer in answered if arguments.errors else ():
        if answer != phrase.label:
            print(f"{phrase.language}\t{phrase.text}\t{phrase.label}, not {answer}")
    print(scoring.report(answered))
    print("price boxes:", scoring.of_price_boxes(model, arguments.without))


if __name__ == "__main__":
    main()
