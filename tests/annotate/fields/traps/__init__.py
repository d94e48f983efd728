"""Small pages that each hold one trap of real shops."""

from tests.annotate.fields.traps.amounts import AMOUNTS
from tests.annotate.fields.traps.markup import MARKUP
from tests.annotate.fields.traps.names import NAMES_AND_CODES
from tests.annotate.fields.traps.other_amounts import OTHER_AMOUNTS
from tests.annotate.fields.traps.pictures import PICTURES
from tests.annotate.fields.traps.stock import STOCK

TRAPS = AMOUNTS | OTHER_AMOUNTS | MARKUP | STOCK | PICTURES | NAMES_AND_CODES
