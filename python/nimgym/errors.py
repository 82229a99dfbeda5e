"""The package's exceptions. One that a user's function raises comes back as itself."""


class InputError(ValueError):
    """A fault in an option, a family, a file, or what a function returned."""


class EngineError(RuntimeError):
    """The engine did not start, died, or could not finish a call."""
