"""Size limits for imported crew files."""

MAX_CREW_BYTES = 2 * 2**20
"""Applies separately to the file, its uncompressed content and a workbook's cell text."""
MAX_NESTING_DEPTH = 64
MAX_TAGS = 40_000
"""XML or HTML tags, counting start and end tags separately."""
MAX_ROWS = 5_000
"""Spreadsheet rows or TOML lines."""
MAX_COLUMNS = 100
MAX_ITEMS = 500
"""Items in one TOML or JSON container, top-level selections in an HTML roster, or ZIP members."""
MAX_CELLS = 5_000_000
"""Workbook cells, including empty ones: formatting a whole column can add a million empty rows."""
MAX_POST_CHARACTERS = 50_000
"""The length of a typed list or a text export, which is parsed word by word."""
MAX_POST_LINE_CHARACTERS = 2_000
