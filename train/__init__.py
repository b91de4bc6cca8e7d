"""The offline pipeline that turns a corpus into a model folder."""
