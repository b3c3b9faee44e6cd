"""A model of a match's dice: each die's attack and source, and what a rewind claimed about it."""

from collections import Counter, defaultdict
from math import log2

from skirmish_protocol.event_log import journal
from skirmish_rules.commands import ActFor
from skirmish_rules.events import AttackDeclared, DiceRolled

TYPED_SOURCE = 0
"""The source of a typed die. Any other die's source is the number of its key."""
ATTACK_PURPOSES = {"attack", "wound", "area", "location", "damage", "knockdown"}
MAX_COINCIDENCE_BITS = 24
"""Fresh dice that equal the cut ones for this many bits are not a coincidence."""


def list_rolls(step):
    return [event for event in step.events if isinstance(event, DiceRolled)]


def get_seat_and_command(step):
    if isinstance(step.command, ActFor):
        return step.command.seat, step.command.command
    return step.by, step.command


def index_rolls_by_attack(step):
    """Return the rolls of `step`, by a key that is the same in each of its re-resolves."""
    rolls_by_key, occurrence_counts, attack_key = {}, Counter(), None
    for event in step.events:
        if isinstance(event, AttackDeclared):
            figure_ids = event.attacker, event.target
            occurrence_counts[figure_ids] += 1
            attack_key = *figure_ids, occurrence_counts[figure_ids]
        elif isinstance(event, DiceRolled):
            owner = attack_key if event.purpose in ATTACK_PURPOSES else None
            key = owner, event.purpose, event.actor, event.target
            occurrence_counts[key] += 1
            rolls_by_key[*key, occurrence_counts[key]] = event
    return rolls_by_key


def _iter_face_pairs(step, other_step):
    """Yield the sides and both faces of each die that has the same label in both steps."""
    faces_by_label = defaultdict(lambda: ([], []))
    for index, rolls in enumerate((list_rolls(step), list_rolls(other_step))):
        for roll in rolls:
            faces_by_label[roll.sides, roll.purpose, roll.actor, roll.target][index].extend(
                roll.faces
            )
    for (sides, *_), face_lists in faces_by_label.items():
        for face, other_face in zip(*face_lists, strict=False):
            yield sides, face, other_face


class DiceModel:
    def __init__(self):
        self.key_number = 0
        self.claim, self.claimed_steps = None, []
        """The latest rewind's outlook, and its cut steps that have yet to be replayed."""
        self.replayed_claim_counts = Counter()
        self.original_revs = {}
        """Maps each step's rev to that of its first version."""
        self._first_rolls, self._sources_by_rev = {}, defaultdict(set)
        self._abandoned_key_numbers = set()
        self._generations = {0}
        self._coincidence_bits = 0

    def list_secret_key_numbers(self, is_match_over):
        """Return the keys whose secrets a record may not, or cannot, contain."""
        return self._abandoned_key_numbers | (set() if is_match_over else {self.key_number})

    def list_unchecked_revs(self, is_match_over):
        """Return the steps that hold a die which is typed, or whose key is not published."""
        sources = {TYPED_SOURCE, *self.list_secret_key_numbers(is_match_over)}
        return {rev for rev, step_sources in self._sources_by_rev.items() if step_sources & sources}

    def clear_claim(self):
        self.claim, self.claimed_steps, self._coincidence_bits = None, [], 0

    def apply_key_entry(self, entry):
        if isinstance(entry, journal.KeyCommitted):
            self.key_number = entry.key
        elif isinstance(entry, journal.Imported):
            self._abandoned_key_numbers.add(self.key_number)
        if isinstance(entry, journal.Imported | journal.Recovered):
            self.clear_claim()

    def apply_rewind(self, entry, cut_steps):
        self.clear_claim()
        self.claim = entry.dice
        self.claimed_steps = cut_steps[1:] if entry.kind == "re-resolve" else cut_steps
        if entry.dice == "unrolled":
            assert not any(map(list_rolls, self.claimed_steps))
        if entry.dice == "typed" and not entry.fresh:
            sources = (self._sources_by_rev[step.rev] for step in self.claimed_steps)
            assert self.key_number not in set().union(*sources), "The key's rolls would repeat."
        if entry.dice == "fresh":
            assert entry.fresh.generation not in self._generations
            self._generations.add(entry.fresh.generation)

    def apply_step(self, step):
        """Check statement 2 if `step` is a re-resolve, or else statement 3's claim about dice."""
        original_rev = self.original_revs[step.rev] = self.original_revs.get(
            step.dice_from, step.rev
        )
        for key, roll in index_rolls_by_attack(step).items():
            first_roll, source = self._first_rolls.setdefault(
                (original_rev, key), (roll, TYPED_SOURCE if roll.typed else self.key_number)
            )
            assert roll == first_roll, f"A re-resolve changed a die at rev {step.rev}."
            self._sources_by_rev[step.rev].add(source)
        if self.claimed_steps and not step.dice_from:
            self._check_claim(step, self.claimed_steps.pop(0))

    def _check_claim(self, step, cut_step):
        is_same_action = get_seat_and_command(step) == get_seat_and_command(cut_step)
        if not is_same_action or step.rolled != cut_step.rolled:
            self.clear_claim()
            return
        self.replayed_claim_counts[f"replayed_{self.claim}_dice"] += step.rolled
        message = f"Rev {step.rev} replays rev {cut_step.rev}, against the claim {self.claim!r}."
        for sides, face, cut_face in _iter_face_pairs(step, cut_step):
            if self.claim == "same":
                assert face == cut_face, message
            elif self.claim in ("fresh", "new", "typed"):
                self._coincidence_bits += log2(sides) if face == cut_face else float("-inf")
        assert self._coincidence_bits < MAX_COINCIDENCE_BITS, message
