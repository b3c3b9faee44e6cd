"""The bot's scoring weights. The unit of score is one loot token, since tokens win the match."""

# The score of an uninjured figure.
BASE_FIGURE_SCORE = 0.2
SKILL_POINT_SCORE = 0.02
"""Per point of Fight and Shoot."""
LEADER_BONUS = 0.12
"""Added for a leader's powers and earlier phase."""
CARRIED_LOOT_SCORE = 0.5
"""Half a token's score: if the carrier is felled, either side may pick the token up."""

# Fractions of a figure's score.
FULL_HEALTH_FRACTION = 0.55
"""Less than 1, because a figure with 1 Health can still shoot and carry loot."""
WOUNDED_FRACTION = 0.25
STUNNED_FRACTION = 0.15
POISONED_FRACTION = 0.2
ROLL_PENALTY_FRACTION = 0.12
"""Per -1 to the figure's rolls."""
STRAIN_FRACTION = 0.03
"""Per -1 of temporary penalty."""
WOUND_GRADE_FRACTIONS = (0.0, ROLL_PENALTY_FRACTION, 0.6, 1.0)
"""By grade: none, light, disabled, dying. About half of disabling wounds put a figure down."""
SHIELD_FRACTION = 0.15
DOWN_TREATMENT_FRACTION = 0.9
DYING_TREATMENT_FRACTION = 0.3
"""Low, because a dying figure leaves the match even if treated: other good actions rank higher."""

# Power effects, as fractions of a figure's score. Ongoing effects are scaled to a whole match.
STAT_POINT_FRACTIONS = {"move": 0.1, "fight": 0.14, "shoot": 0.2, "armour": 0.15, "will": 0.02}
EVASION_POINT_FRACTION = 0.12
DAMAGE_POINT_FRACTION = 0.12
ABILITY_FRACTION = 0.06
SINGLE_USE_DURATION_FRACTION = 0.25
"""The duration of an effect that one shot ends, as a fraction of a match."""
DISARMED_FRACTION = 0.8
REVIVED_FRACTION = 0.5
SIDE_CHANGE_FRACTION = 1.2
"""One side's loss plus the other's gain, discounted because control may be temporary."""
EARLY_ACTIVATION_FRACTION = 0.06

# Power effects, in tokens.
EXTRA_ACTION_SCORE = 0.08
LOST_ACTIVATION_PENALTY = 0.15
DRONE_SCORE = 0.08

# Actions that attack no figure.
LOOT_UNLOCK_SCORE = 0.45
LOOT_PICKUP_SCORE = 0.6
LOOT_SECURED_SCORE = 0.5
CLEAR_JAM_SCORE = 0.06
"""About the score of one shot."""
BREACH_SCORE = 0.02
"""Low, because a breach rarely succeeds: it is chosen only when there is no better target."""
LOOT_TRANSFER_SCORE = 0.2
LOOT_RECOVERY_PENALTY = 0.04
"""Picking the token up again costs only a second move, which is short for a carrier."""

# The score of one full move toward each kind of task's goal. A typical shot scores about 0.06.
YIELD_PRIORITY = 0.4
CARRY_PRIORITY = 0.4
FETCH_PRIORITY = 0.2
RESCUE_PRIORITY = 0.15
PURSUIT_PRIORITY = 0.12
ADVANCE_PRIORITY = 0.08
HOLD_PRIORITY = 0.008
"""Low, because distance does not modify a shot: a figure that is in range prefers cover."""

# Position scoring.
ENEMY_SHOT_PROBABILITY = 0.4
"""The probability that an enemy with a shot at this figure chooses it over other targets."""
COVER_GAIN_FRACTION = 0.6
"""The share of unobstructed enemy shots that better cover nearby can be expected to save."""
ENGAGEMENT_PENALTY_FACTOR = 1.0
"""In baseline shots: an engaged figure can neither shoot nor progress in its task."""
FRIENDLY_FIRE_FACTOR = 1.5
"""The weight of harm to an ally, relative to the same harm to an enemy."""
ENGAGED_CARRIER_PENALTY = 0.2
"""An engaged carrier cannot move."""
BLOCKING_PENALTY = 0.4
"""For blocking a chokepoint on an ally's path."""
MIN_MOVE_GAIN = 0.003
"""The minimum score of a move, which prevents moves with negligible benefit."""

# The costs of assigning a figure to loot, in rounds instead of tokens.
SHOOT_POINT_COST_ROUNDS = 0.3
"""Per point of Shoot that the crew loses while the figure fetches loot."""
LEADER_COST_ROUNDS = 0.5
MEDIC_COST_ROUNDS = 2.0
