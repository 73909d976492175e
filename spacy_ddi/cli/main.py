"""The `spacy-ddi` command. Each subcommand imports its work only when it runs."""

import argparse
import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor
from importlib.metadata import version

from spacy_ddi.cli import corpus, extract, knowledge
from spacy_ddi.cli.common import say


def run_command(command: Callable[[], int | None]) -> int:
    """0 if all went well, 1 if some input was bad, 2 if the command could not do its job."""
    try:
        return command() or 0
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        say("interrupted")
        return 130
    except OSError as error:
        say(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except ModuleNotFoundError as error:
        say(f"{error}: install the extra of spacy-ddi that brings it (train, transformers or ray)")
    except (ValueError, BrokenExecutor) as error:
        say(str(getattr(error, "cause", error)))  # Ray wraps a worker's error in its traceback
    return 2


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="spacy-ddi", description="Find the drug-drug interactions that a text states."
    )
    parser.add_argument("--version", action="version", version=version("spacy-ddi"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (extract, knowledge, corpus):
        module.add_commands(commands)
    options = parser.parse_args(arguments)
    return run_command(lambda: options.run(options))
