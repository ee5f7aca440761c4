# Python imports this module as it starts, and then reads and runs the script in its usual way.
#
# JUDGE_PYTHON is "MODE:SOURCE", and this file's directory is first in PYTHONPATH. Both changes to
# the environment are undone here. Nothing is imported that Python has not already loaded.
import os
import sys


def check_syntax(source: str) -> None:
    """Exits before the first statement. Only the file parser rejects all that a run rejects."""

    def exit_on_entry(frame: object, _event: str, _argument: object) -> None:
        if frame.f_code.co_filename == source:  # type: ignore[attr-defined]
            os._exit(0)

    sys.setprofile(exit_on_entry)


def prepare_solution(source: str) -> None:
    """Puts the source's siblings after the standard library, which nothing hides on a site."""
    directory = os.path.dirname(os.path.realpath(source))
    # Python still puts the directory first in `sys.path`, but finds no module through that entry.
    sys.path_importer_cache[directory] = None
    is_installed = [entry.endswith("-packages") for entry in sys.path] + [True]
    sys.path.insert(is_installed.index(True), os.path.join(directory, ""))


def install() -> None:
    mode, _, source = os.environ.pop("JUDGE_PYTHON").partition(":")
    hook_directory, _, user_path = os.environ.pop("PYTHONPATH").partition(os.pathsep)
    if user_path:
        os.environ["PYTHONPATH"] = user_path
    serve = __import__("judge_fork_server").serve if mode == "server" else None
    sys.path.remove(hook_directory)
    this_module = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError:
        pass
    finally:
        sys.modules.setdefault("sitecustomize", this_module)
        if serve:
            serve(source)
        elif mode == "check":
            check_syntax(source)
        else:
            prepare_solution(source)


install()
