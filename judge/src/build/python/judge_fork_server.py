# Pauses Python's startup, and forks once for each call of a problem's own program. Each fork then
# parses the script, runs it and exits as any interpreter does.
#
# Stdin is a socket to the judge. For each call, the judge sends four descriptors: stdin, stdout,
# stderr, and a file with the CPU limit and the arguments. The reply is the wait status, the CPU
# time and the peak memory.
import os
import sys

# Importing these has no effect that a fork could inherit. `random` reseeds itself in each fork.
PRELOADABLE = "argparse array bisect collections copy decimal fractions functools heapq io"
PRELOADABLE += " itertools json math operator random re string time typing"


def preload_modules(source: str) -> None:
    """Raises ImportError if a sibling of `source` would have hidden a module that is loaded."""
    loaded_before = set(sys.modules)
    with open(source, "rb") as file:
        names = compile(file.read(), source, "exec", dont_inherit=True).co_names
    for name in ["_socket", "resource", *set(names) & set(PRELOADABLE.split())]:
        __import__(name)
    directory = os.path.dirname(os.path.realpath(source))
    # Only these names are inspected, so that other siblings do not become dependencies.
    for name in set(sys.modules) - loaded_before:
        for suffix in ["", ".py"]:
            if os.path.exists(os.path.join(directory, name + suffix)):
                raise ImportError(name)


def fork_for_each_request() -> "list[int]":
    """Returns only in a fork, with the descriptors of its call."""
    import _socket

    judge = _socket.socket(fileno=0)
    while True:
        _, attachments, _, _ = judge.recvmsg(4, _socket.CMSG_SPACE(16))
        if not attachments:
            os._exit(0)
        descriptors = list(memoryview(attachments[0][2]).cast("i"))
        child = os.fork()
        if child == 0:
            judge.detach()
            return descriptors
        for descriptor in descriptors:
            os.close(descriptor)
        _, status, usage = os.wait4(child, 0)
        try:
            os.killpg(child, 9)
        except OSError:
            pass
        judge.send(b"%d %f %d" % (status, usage.ru_utime + usage.ru_stime, usage.ru_maxrss))


def reopen_standard_streams() -> None:
    """A stream caches whether its descriptor is seekable, and its position."""
    import io

    for descriptor, (name, mode) in enumerate([("stdin", "r"), ("stdout", "w"), ("stderr", "w")]):
        old = getattr(sys, name)
        buffer = open(descriptor, mode + "b", closefd=False)  # noqa: SIM115
        buffer.raw.name = old.name  # type: ignore[attr-defined]
        stream = io.TextIOWrapper(buffer, old.encoding, old.errors, "\n", old.line_buffering)
        stream.mode = mode  # type: ignore[misc]
        setattr(sys, name, stream)
        setattr(sys, f"__{name}__", stream)


def apply_request(descriptors: "list[int]") -> None:
    import resource

    os.setpgid(0, 0)
    seconds, *args = os.read(descriptors[3], 1 << 24).split(b"\0")
    for argv in [sys.argv, getattr(sys, "orig_argv", [])]:
        argv.extend(map(os.fsdecode, args))
    hard_limit = resource.getrlimit(resource.RLIMIT_CPU)[1]
    if hard_limit < 0 or int(seconds) < hard_limit:
        resource.setrlimit(resource.RLIMIT_CPU, (int(seconds), hard_limit))
    for target, descriptor in enumerate(descriptors):
        if target < 3:
            os.dup2(descriptor, target)
        os.close(descriptor)
    reopen_standard_streams()


def serve(source: str) -> None:
    """Returns only in a fork. After any failure, the judge starts the program cold."""
    try:
        # Without this function, `random` cannot reseed itself.
        _ = os.register_at_fork
        preload_modules(source)
        descriptors = fork_for_each_request()
    except BaseException:  # noqa: BLE001
        os._exit(1)
    apply_request(descriptors)
