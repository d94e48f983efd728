"""Small pages that each hold one trap of real shops."""

from tests.fields.traps.amounts import AMOUNTS
from tests.fields.traps.markup import MARKUP
from tests.fields.traps.names import NAMES_AND_CODES
from tests.fields.traps.other_amounts import OTHER_AMOUNTS
from tests.fields.traps.pictures import PICTURES
from tests.fields.traps.stock import STOCK

TRAPS = AMOUNTS | OTHER_AMOUNTS | MARKUP | STOCK | PICTURES | NAMES_AND_CODES
