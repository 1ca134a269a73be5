"""Cases that ask whether a ResourceManager starts on a configuration, or refreshes to it."""

from clusters import sound_cluster
from draft import Dice, Json
from faults import spoil
from markup import mark_up
from oracle import Oracle
from placement import add_rules
from refreshes import edit, prepare
from settings import add_sound_settings


def draw_configs(dice: Dice, oracle: Oracle) -> list[Json]:
    draft = sound_cluster(dice, oracle.version, small=False)
    add_sound_settings(draft, dice.randint(0, 8))
    if dice.odds(0.25):
        add_rules(draft)
    if dice.odds(0.22):
        queue = prepare(draft)
        previous = draft.files()
        edit(draft, queue)
        return [{**draft.case(), "previous": previous}]
    for _ in range(dice.weighted({0: 10, 1: 48, 2: 30, 3: 12})):
        spoil(draft)
    case = draft.case()
    if dice.odds(0.12):
        mark_up(dice, case["files"])
        case["about"] += "; markup"
    return [case]
