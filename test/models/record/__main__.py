"""Run as `python -m record COMMAND` from the directory above this one."""

import argparse
from pathlib import Path

import tensorflow as tf

from .recipes import BENCHMARKS, MADE
from .recorder import export_and_record, select

ROOT = Path(__file__).resolve().parent.parent


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m record")
    commands = parser.add_subparsers(dest="command", required=True)
    made = commands.add_parser("made", help="export and record the models in made/")
    bench = commands.add_parser("bench", help="export and record full-size models for benchmarks")
    bench.add_argument("--out", type=Path, required=True)
    for command in (made, bench):
        command.add_argument("names", nargs="*", help="default: all")
    args = parser.parse_args()

    tf.get_logger().setLevel("ERROR")
    if args.command == "made":
        export_and_record(select(MADE, args.names), ROOT / "made")
    else:
        export_and_record(select(BENCHMARKS, args.names), args.out, check_weights=False)


main()
