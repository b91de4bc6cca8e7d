"""The one exception that users are meant to see."""


class VerifierError(Exception):
    """A fault the user can mend. The message is one sentence with the cause and the remedy."""
