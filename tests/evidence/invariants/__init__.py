"""The checks after every operation. The model checks dice, in statements 2 and 3, as it is fed."""

from tests.evidence.invariants import privacy, records, references


async def check_invariants(scenario, dice_secrets):
    await scenario.sync_model()
    await records.check_export(scenario)
    await references.check_references(scenario)
    await privacy.check_privacy(scenario, dice_secrets)
