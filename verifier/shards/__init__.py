"""Scores shards of documents on Ray Data. Needs the extra `ray`."""
