"""Reads people's files as documents. A fault costs only the document that it is in."""

from verifier.documents.document import Document, Fault
from verifier.documents.files import read_bytes, read_documents

__all__ = ["Document", "Fault", "read_bytes", "read_documents"]
