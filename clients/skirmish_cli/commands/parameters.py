"""The arguments, options and flags that several commands share."""

from typing import Annotated

from typer import Argument, Option

HostLinkArgument = Annotated[str, Argument(help="The host link, which the server printed.")]
SeatLinkArgument = Annotated[str, Argument(help="A seat's link.")]
MatchLinkArgument = Annotated[str, Argument(help="Any of the match's links.")]
GmLinkArgument = Annotated[str, Argument(help="The GM's link.")]
SystemOption = Annotated[str, Option(help="The damage system.")]
StepNumberOption = Annotated[int, Option(min=0, help="The step's number, as shown in the log.")]
ReasonOption = Annotated[str, Option(help="The reason, which everyone in the match sees.")]
FreshDiceFlag = Annotated[
    bool,
    Option("--fresh-dice", help="Roll dice that nobody has seen, instead of repeating any."),
]
YesFlag = Annotated[bool, Option("--yes", "-y", help="Do not ask for confirmation.")]
BriefFlag = Annotated[bool, Option("--brief", help="Omit the dice and the arithmetic.")]
JsonFlag = Annotated[bool, Option("--json", help="Print JSON.")]
