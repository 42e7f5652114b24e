"""Turns a recipe into a model directory with its expected.json."""

import shutil
from collections.abc import Collection, Mapping
from pathlib import Path

import keras
import tensorflow as tf

from .case import GRAPH_DEF_FILE, Case, Recipe
from .encoding import dumps, encode_call
from .reference import Reference
from .tolerance import choose_tolerance, input_effect, rounding_drift, unnoticed_weights

MIN_INPUT_EFFECT = 20  # In tolerances.


def record(directory: Path, case: Case, check_weights: bool = True) -> None:
    """Loads the model from its files, so the outputs owe nothing to the objects that wrote it."""
    reference = Reference(directory, case.calls)
    expected = reference.replay(case.calls)
    drift = rounding_drift(reference, case, expected)
    tolerance = choose_tolerance(case, drift)
    effect = input_effect(reference, case, expected)
    if effect is not None and effect < MIN_INPUT_EFFECT * tolerance:
        raise AssertionError(f"{directory.name}: other inputs move the outputs by only {effect:.1e}")

    source = {"graphDef": GRAPH_DEF_FILE} if reference.frozen else {"writtenBy": reference.written_by}
    header = {
        "description": case.description,
        **source,
        "recordedWith": tf.__version__,
        "tolerance": tolerance,
    }
    calls = [encode_call(call, result) for call, result in zip(case.calls, expected, strict=True)]
    (directory / "expected.json").write_text(dumps(header, calls))

    summary = f"{directory.name}: tolerance {tolerance:g}, rounding drift {drift:.1e}"
    if effect is not None:
        summary += f", input effect {effect:.1e}"
    if check_weights:
        unnoticed = unnoticed_weights(reference, case, expected, tolerance)
        summary += f", {len(reference.weights)} weights, unnoticed when wrong: {unnoticed or 'none'}"
    print(summary, flush=True)


def select(recipes: Mapping[str, Recipe], names: Collection[str]) -> dict[str, Recipe]:
    if unknown := set(names) - recipes.keys():
        raise SystemExit(f"unknown models {sorted(unknown)}; there are {list(recipes)}")
    return {name: recipe for name, recipe in recipes.items() if not names or name in names}


def export_and_record(recipes: Mapping[str, Recipe], root: Path, check_weights: bool = True) -> None:
    for name, recipe in recipes.items():
        directory = root.resolve() / name
        shutil.rmtree(directory, ignore_errors=True)
        directory.parent.mkdir(parents=True, exist_ok=True)
        keras.utils.clear_session()
        keras.utils.set_random_seed(0)
        record(directory, recipe(directory), check_weights)
