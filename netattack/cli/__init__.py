"""The `netattack` command. Each subcommand is a module with `add_arguments` and `run_command`."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from io import TextIOWrapper
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from ..core.errors import InputError
from ..core.escaping import escape_control_characters
from ..runtime.memory import use_huge_pages
from ..runtime.paths import APP_DIRECTORY
from .terminal import escape_output

COMMANDS = {
    "info": "describe a network",
    "attack": "flip links to hide one node's class",
    "attack-network": "flip links to lower a model's accuracy everywhere",
    "compare": "measure attacks against victims on many targets",
    "diff": "turn a clean and an attacked network into a trace",
    "sweep": "delete links by degree and measure link prediction",
    "grade": "replay and mark students' attempts at challenges",
    "warm-up": "compile every kernel now, so that no session waits for one",
}


class OneLineErrorParser(argparse.ArgumentParser):
    """Reports an error as one escaped line, with no usage text, and exits with status 2."""

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {escape_control_characters(message)}\n")


def open_dashboard(options: Sequence[str]) -> None:
    """Compile the first page's kernels, then run Streamlit with the command-line `options`."""
    from streamlit.web import cli

    from ..runtime.precompile import precompile_first_view

    precompile_first_view(lambda part: main(["warm-up", "--only", part]))
    cli.main(["run", str(APP_DIRECTORY / "app.py"), *options], prog_name="netattack")


def _build_parser(selected_command: str) -> OneLineErrorParser:
    """Return a parser that lists every command, and has the arguments of `selected_command`."""
    parser = OneLineErrorParser(
        prog="netattack",
        description="Adversarial attacks on graphs. With no command, opens the dashboard; "
        "Streamlit's options, such as --server.port 8600, are passed on. --with FILE.py adds that "
        "file's attacks, victims and defences to the dashboard or to any command.",
    )
    subparsers = parser.add_subparsers(dest="command", required=True)
    for name, summary in COMMANDS.items():
        description = summary.capitalize() + "."
        subparser = subparsers.add_parser(name, help=summary, description=description)
        if name == selected_command:  # importing the other commands would slow this one
            _import_command(name).add_arguments(subparser)
    return parser


def _import_command(name: str) -> ModuleType:
    return import_module(f"{__name__}.{name.replace('-', '_')}")


def _register_method_files(argv: Sequence[str] | None) -> list[str]:
    """Register the methods in each `--with FILE` of `argv`, and return the other arguments."""
    parser = OneLineErrorParser(prog="netattack", add_help=False, allow_abbrev=False)
    parser.add_argument("--with", dest="files", action="append", default=[], type=Path)
    arguments, remaining_argv = parser.parse_known_args(argv)
    for file in arguments.files:
        from .methods_file import register_methods

        try:
            register_methods(file)
        except InputError as error:
            parser.error(str(error))
    return remaining_argv


def main(argv: Sequence[str] | None = None) -> None:
    """Run the command in `argv`, by default the process's arguments, or else open the dashboard."""
    use_huge_pages()
    argv = _register_method_files(argv)
    if not argv or (argv[0].startswith("--") and "." in argv[0]):  # such as --server.port
        return open_dashboard(argv)

    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # as standard error does
    parser = _build_parser(argv[0])
    if argv[0].startswith("--") and argv[0] != "--help":
        parser.error(f"unknown option {argv[0]}. The dashboard's look like --server.port 8600.")
    arguments = parser.parse_args(argv)
    # JSON and the pandas table of `compare` are printed whole, and escape their own line breaks.
    is_multiline = getattr(arguments, "json", False) or arguments.command == "compare"
    try:
        with escape_output(is_multiline):
            return _import_command(arguments.command).run_command(arguments)
    except BrokenPipeError:  # as after `| head`
        os._exit(141)  # 128 + SIGPIPE
    except (InputError, OSError) as error:
        parser.error(" ".join(str(error).splitlines()))
    except KeyboardInterrupt:
        parser.exit(130)  # 128 + SIGINT
