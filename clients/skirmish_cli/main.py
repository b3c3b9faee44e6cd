"""The CLI's entry point and its table of commands."""

import atexit
import gc
import sys
from collections.abc import Callable
from io import TextIOWrapper
from typing import Any, override

from typer import Typer
from typer.core import TyperGroup
from typer.main import get_group

from skirmish_cli.output.console import print_error
from skirmish_rules.refusal import RefusalError
lazy from skirmish_cli.commands import (
    attack,
    crews,
    database,
    disputes,
    gm,
    links,
    maps,
    matches,
    play,
    records,
    reports,
    rewinds,
    serve,
    simulate,
    webhook,
)

COMMANDS_BY_PANEL: dict[str, dict[str, Callable[[], Any]]] = {
    "Hosting": {
        "serve": lambda: serve.run_serve,
        "new": lambda: matches.run_new_match,
        "matches": lambda: matches.run_list_matches,
        "replace-host-link": lambda: links.run_replace_host_link,
        "replace-match-links": lambda: links.run_replace_match_links,
        "map": lambda: maps.run_map,
        "webhook": lambda: webhook.webhook_app,
    },
    "Database": {
        "backup": lambda: database.run_backup,
        "restore-backup": lambda: database.run_restore_backup,
        "check": lambda: database.run_integrity_check,
        "link": lambda: database.run_host_link,
        "move-to-postgres": lambda: database.run_move_to_postgres,
        "mark-restored": lambda: database.run_mark_restored,
    },
    "Playing and watching": {
        "crew": lambda: crews.run_crew,
        "play": lambda: play.run_play,
        "watch": lambda: play.run_watch,
        "bot": lambda: play.run_bot,
        "log": lambda: play.run_log,
    },
    "Contested turns": {
        "dispute": lambda: disputes.run_dispute,
        "disputes": lambda: disputes.run_list_disputes,
        "review": lambda: disputes.run_review,
        "settle": lambda: disputes.run_settle,
        "re-resolve": lambda: disputes.run_re_resolve,
        "takeback": lambda: disputes.run_takeback,
        "rewind": lambda: rewinds.run_rewind,
        "branches": lambda: rewinds.run_branches,
        "restore": lambda: rewinds.run_restore,
        "gm": lambda: gm.gm_app,
    },
    "After the match": {
        "report": lambda: reports.run_report,
        "what-if": lambda: reports.run_what_if,
        "fork": lambda: rewinds.run_fork,
    },
    "Match records": {
        "export": lambda: records.run_export,
        "import": lambda: records.run_import,
        "verify": lambda: records.run_verify,
        "replay": lambda: records.run_replay,
    },
    "Dice and odds": {
        "resolve": lambda: attack.run_resolve,
        "odds": lambda: attack.run_odds,
        "simulate": lambda: simulate.run_simulate,
    },
}
"""Each command's function or `Typer`, by help panel. A lambda defers its module's import."""

PANEL_BY_COMMAND = {name: panel for panel, names in COMMANDS_BY_PANEL.items() for name in names}

GC_THRESHOLD = 100_000
"""Allocations between collections. At the default, imports trigger many that free nothing."""


class LazyCommandGroup(TyperGroup):
    """A command group that imports and builds each command only when it is requested."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        # Typer reads these keys to list the commands and to suggest a correction for a typo.
        self.commands = dict.fromkeys(PANEL_BY_COMMAND, self)

    @override
    def get_command(self, ctx: object, cmd_name: str) -> Any:
        if cmd_name not in PANEL_BY_COMMAND:
            return None
        panel = PANEL_BY_COMMAND[cmd_name]
        command, parent_app = COMMANDS_BY_PANEL[panel][cmd_name](), Typer()
        if isinstance(command, Typer):
            parent_app.add_typer(command, name=cmd_name, rich_help_panel=panel)
        else:
            parent_app.command(cmd_name, rich_help_panel=panel)(command)
        return get_group(parent_app).commands[cmd_name]


app = Typer(
    cls=LazyCommandGroup,
    no_args_is_help=True,
    add_completion=False,
    # A traceback's local variables would include links.
    pretty_exceptions_enable=False,
)


@app.callback()
def run_root_command() -> None:
    """Play a tabletop skirmish game online."""


def main() -> None:
    gc.set_threshold(GC_THRESHOLD)
    # Skip the garbage collection at interpreter exit, which would traverse every module.
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, TextIOWrapper):
        # A name may contain characters that the terminal's encoding cannot represent.
        sys.stdout.reconfigure(errors="replace")
    try:
        app()
    except (RefusalError, OSError) as error:
        print_error(str(error))
        sys.exit(1)
