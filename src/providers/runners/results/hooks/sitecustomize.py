"""Every Python process of a check loads this first. It waits for pytest or unittest, and imports neither."""
import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))
LISTENERS = {"_pytest.config": "listen_to_pytest", "unittest.runner": "listen_to_unittest"}
recorder = {}


def listen(module):
    try:
        if not recorder:
            path = os.path.join(HERE, "recorder.py")
            recorder.update(__name__="cloop_recorder", __file__=path)
            with open(path) as source:
                exec(compile(source.read(), path, "exec"), recorder)
        recorder[LISTENERS[module.__name__]](module)
    except Exception:
        pass  # The check goes on without results.


class Loader:
    def __init__(self, real):
        self.real = real

    def __getattr__(self, name):
        return getattr(self.real, name)

    def exec_module(self, module):
        module.__loader__ = module.__spec__.loader = self.real
        self.real.exec_module(module)
        listen(module)


class Finder:
    def find_spec(self, name, path=None, target=None):
        if name not in LISTENERS:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec:
                if hasattr(spec.loader, "exec_module"):
                    spec.loader = Loader(spec.loader)
                return spec
        return None


if sys.version_info >= (3, 6):
    sys.meta_path.insert(0, Finder())

# Import the sitecustomize that this one shadows, if there is one.
sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != HERE]
ours = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError as error:
    if getattr(error, "name", "sitecustomize") != "sitecustomize":
        raise
finally:
    sys.modules.setdefault("sitecustomize", ours)
