"""The stated limits. Input past one is refused; below it, time is linear."""

# A long novel has about one million characters.
MAX_TEXT_CHARACTERS = 10_000_000

# Room for a pair of the longest texts with every character written as a \uXXXX escape.
MAX_LINE_BYTES = 128 * 2**20

# What one gzipped JSONL file may unpack to. A plain file has no limit.
MAX_GZIP_BYTES = 2**30

# One file or member of an archive, which is held in memory whole. JSONL and ZIP files are read in pieces.
MAX_FILE_BYTES = 128 * 2**20

# What one ZIP archive may unpack to and hold, with all the archives, DOCX and ODT files in it.
MAX_ARCHIVE_BYTES = 2 * 2**30
MAX_ARCHIVE_MEMBERS = 20_000
# A course's export holds each assignment's, which holds a student's own archive.
MAX_ARCHIVE_DEPTH = 3

# All the documents of one HTML report together. A page of this size is about 20 MB.
MAX_REPORT_CHARACTERS = 2_000_000
