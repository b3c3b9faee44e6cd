"""Forges a record: alters one die or outcome, then other fields at random, and rehashes it."""

from typing import NamedTuple

from msgspec.structs import asdict, replace

from skirmish_protocol.event_log import journal
from skirmish_protocol.event_log.export import format_head_line, format_record_lines
from skirmish_protocol.event_log.record_hash import compute_record_hash
from skirmish_protocol.event_log.records import (
    INITIAL_CHAIN_HASH,
    JournalRecord,
    StepRecord,
    encode_record,
)
from skirmish_rules import RULES_VERSION
from skirmish_rules.decide import decide_command
from skirmish_rules.dice import RecordedDice, SeededDice
from skirmish_rules.events import DiceRolled
from tests.evidence.dice_model import list_rolls


class Forgery(NamedTuple):
    export: bytes
    rev: int
    """The step whose die or outcome was altered."""
    changes: str


def forge_record(scenario):
    """Return a `Forgery` of the model's records, or None if no step has rolled."""
    random, model = scenario.random, scenario.model
    rolled_steps = [step for step in model.steps_by_rev.values() if step.rolled]
    if not rolled_steps:
        return None
    step, records = scenario.choose_recent(rolled_steps), list(model.records)
    events = scenario.draw_chance(0.3) and _alter_outcome(random, step)
    events = events or _alter_die(random, step, model.states_by_rev[step.parent])
    records[step.rev - 1] = replace(step, events=tuple(events))
    disguises = random.sample(DISGUISES, random.randint(0, 3))
    for disguise in disguises:
        records = disguise(random, records, step.rev)
    version = random.choice((1, 2, 4)) if scenario.draw_chance(0.1) else 3
    names = [disguise.__name__ for disguise in disguises]
    changes = f"Rev {step.rev} became {events}, with {names} and format {version}."
    return Forgery(_encode_export(records, version), step.rev, changes)


def _encode_export(records, format_version):
    bodies, hashes = list(map(encode_record, records)), [INITIAL_CHAIN_HASH]
    for body in bodies:
        hashes.append(compute_record_hash(hashes[-1], body))
    lines = format_record_lines(bodies, hashes[1:]) + format_head_line(hashes[-1])
    return f'{{"skirmish_record":{format_version}}}\n{lines}'.encode()


def _alter_die(random, step, parent_state):
    """Change one face, and also its consequences if the step keeps its length."""
    roll = random.choice(list_rolls(step))
    faces, index = list(roll.faces), random.randrange(len(roll.faces))
    faces[index] = (faces[index] + random.randrange(roll.sides - 1)) % roll.sides + 1
    events = [
        replace(roll, faces=tuple(faces)) if event is roll else event for event in step.events
    ]
    dice = RecordedDice((event for event in events if isinstance(event, DiceRolled)), SeededDice(0))
    consistent_events = decide_command(parent_state, step.by, step.command, dice).events
    return consistent_events if len(consistent_events) == len(events) else events


def _alter_outcome(random, step):
    """Change one number or flag outside the dice. Return None if `step` has none."""
    candidates = [
        (index, name, value)
        for index, event in enumerate(step.events)
        for name, value in asdict(event).items()
        if isinstance(value, int) and not isinstance(event, DiceRolled)
    ]
    if not candidates:
        return None
    index, name, value = random.choice(candidates)
    events = list(step.events)
    events[index] = replace(
        events[index], **{name: not value if type(value) is bool else value + 1}
    )
    return events


def _alter_rules_version(random, records, rev):
    version = random.randint(1, RULES_VERSION + 1)
    revs = random.choice((range(rev + 1), range(rev, len(records) + 1), range(len(records) + 1)))
    return [
        replace(record, rules=version)
        if isinstance(record, StepRecord) and record.rev in revs
        else record
        for record in records
    ]


def _toggle_typed_flags(random, records, rev):
    events = tuple(
        replace(event, typed=not event.typed) if isinstance(event, DiceRolled) else event
        for event in records[rev - 1].events
    )
    return _replace_record(records, rev, events=events)


def _alter_dice_source(random, records, rev):
    steps = [record for record in records[:rev] if isinstance(record, StepRecord)]
    source_step = random.choice([step for step in steps if step.parent == steps[-1].parent])
    return _replace_record(
        records,
        rev,
        dice_from=random.choice((0, source_step.rev)),
        replaced_events=random.choice(((), source_step.events, steps[-1].events)),
    )


def _omit_chat_line(random, records, rev):
    """Present a chat message, or else any journal entry, as chat that was left out."""
    entries = [record for record in records if isinstance(record, JournalRecord)]
    chat_entries = [record for record in entries if isinstance(record.entry, journal.Said)]
    omitted_rev = random.choice(chat_entries or entries).rev
    return _replace_record(records, omitted_rev, entry=journal.Said("", "", False))


def _drop_secrets(random, records, rev):
    def drop_secret(record):
        match record:
            case JournalRecord(entry=journal.KeyRevealed()):
                return replace(record, entry=journal.GallerySet(True))
            case JournalRecord(entry=journal.Recovered() as entry):
                return replace(record, entry=replace(entry, secrets=()))
        return record

    return list(map(drop_secret, records))


def _replace_record(records, rev, **changes):
    return [replace(record, **changes) if record.rev == rev else record for record in records]


DISGUISES = (
    _alter_rules_version,
    _toggle_typed_flags,
    _alter_dice_source,
    _omit_chat_line,
    _drop_secrets,
)
