class _Bundled:
    """Serves the modules that were bundled into this file."""

    sources: "dict[str, tuple[bool, str]]" = {}  # noqa: RUF012

    def find_spec(self, name: str, *_: object) -> object:
        if name not in self.sources:
            return None
        from importlib.machinery import ModuleSpec

        return ModuleSpec(name, self, is_package=self.sources[name][0])  # type: ignore[arg-type]

    def create_module(self, _: object) -> None:
        return None

    def exec_module(self, module: object) -> None:
        name = vars(module)["__name__"]
        exec(compile(self.sources[name][1], name, "exec"), vars(module))  # noqa: S102


# It comes after the built-in modules, and before those in files.
__import__("sys").meta_path.insert(-1, _Bundled())
