"""The stated limits. Input past one is refused; below it, time is linear."""

# A long novel has about one million characters.
MAX_TEXT_CHARACTERS = 10_000_000

# Room for a pair of the longest texts with every character written as a \uXXXX escape.
MAX_LINE_BYTES = 128 * 2**20

# What one gzipped JSONL file may unpack to. A plain file has no limit.
MAX_GZIP_BYTES = 2**30

# One text, CSV, PDF or DOCX file, which is held in memory whole. JSONL is read line by line.
MAX_FILE_BYTES = 128 * 2**20

# What all parts of one DOCX file, pictures included, may unpack to.
MAX_DOCX_BYTES = 128 * 2**20

# All the documents of one HTML report together. A page of this size is about 20 MB.
MAX_REPORT_CHARACTERS = 2_000_000
