"""Records what pytest and unittest report. Only the outermost run counts: the others were started by its tests."""
import json
import os
import re
import sys

FOLDER = os.path.dirname(os.path.dirname(__file__))
active = []
serial = iter(range(sys.maxsize))


def unhook():
    """Takes the hooks out of the environment, so that a runner which the tests start adds no results."""
    with open(os.path.join(FOLDER, "settings.json"), encoding="utf-8") as settings:
        additions = json.load(settings)["additions"]
    for name, addition in additions.items():
        text, separator = addition["text"], addition["separator"]
        if text in os.environ.get(name, ""):
            os.environ[name] = os.environ[name].replace(text + separator, "").replace(separator + text, "").replace(text, "")
            if not os.environ[name]:
                del os.environ[name]


def safely(body, *args):
    try:
        body(*args)
    except Exception:
        pass  # An error of ours must never reach the runner.


class Run:
    def __init__(self):
        self.path = os.path.join(FOLDER, "runs", "%d-%d.json" % (os.getpid(), next(serial)))
        self.tests = {}
        active.append(self)
        safely(self.save, True)

    def add(self, key, file, name, status, message=None):
        """A test may be reported several times, as for its teardown or its subtests. The first failure is kept."""
        if self.tests.get(key, {}).get("status") not in ("failed", "broken"):
            self.tests[key] = {"file": file, "name": name, "status": status, "message": message and message[:2000]}

    def save(self, stopped):
        with open(self.path, "w") as out:
            json.dump({"group": os.getpid(), "stopped": stopped, "tests": list(self.tests.values())}, out)

    def end(self, stopped):
        if self in active:
            active.remove(self)
        safely(self.save, bool(stopped))


class PytestPlugin:
    run = None

    def pytest_sessionstart(self, session):
        self.root = str(getattr(session.config, "rootpath", None) or session.config.rootdir)
        if not active and not session.config.option.collectonly:
            self.run = Run()

    def pytest_collectreport(self, report):
        if self.run and not report.passed:
            safely(self.add, report, "broken" if report.failed else "skipped")

    def pytest_runtest_logreport(self, report):
        if self.run and report.outcome != "rerun" and (report.when == "call" or not report.passed):
            safely(self.add, report, report.outcome)

    def pytest_sessionfinish(self, session, exitstatus):
        if self.run:
            self.run.end(session.shouldstop or session.shouldfail or exitstatus not in (0, 1, 5))

    def add(self, report, status):
        path, bracket, parameters = report.nodeid.partition("[") if "::" in report.nodeid else (report.nodeid, "", "")
        file, *titles = path.split("::")
        message = None
        if report.failed:
            text = str(report.longrepr)
            crash = getattr(getattr(report.longrepr, "reprcrash", None), "message", None)
            message = crash or "\n".join(re.findall(r"^E +(.*)", text, re.M)) or text
            if message.startswith("assert "):
                message = "AssertionError: " + message
        name = " > ".join(titles) + bracket + parameters
        self.run.add(report.nodeid, os.path.join(self.root, file), name, status, message)


def listen_to_pytest(module):
    get_config = module.get_config

    def with_plugin(*args, **kwargs):
        config = get_config(*args, **kwargs)
        safely(unhook)
        safely(config.pluginmanager.register, PytestPlugin())
        return config

    module.get_config = with_plugin


def file_of(module):
    """A module that failed to import is not loaded, and is looked for on the path."""
    loaded = getattr(sys.modules.get(module), "__file__", None)
    base = module.replace(".", os.sep)
    guesses = [os.path.join(entry, base + end) for entry in sys.path for end in (".py", os.sep + "__init__.py")]
    path = loaded or next(filter(os.path.isfile, guesses), None)
    return os.path.abspath(path) if path else module


def add_unittest(run, test, status, error):
    test = getattr(test, "test_case", test)
    kind = type(test)
    message = "%s: %s" % (error[0].__name__, error[1]) if error else None
    if kind.__module__ == "unittest.loader":
        # A placeholder for a module that was skipped or failed to import. Its message ends with the cause.
        cause = message and message.strip().splitlines()[-1]
        file, name = file_of(test._testMethodName), ""
        return run.add(test.id(), file, name, "broken" if error else status, cause)
    fixture = re.match(r"(\w+) \((.*)\)$", test.id()) if kind.__name__ == "_ErrorHolder" else None
    if fixture:
        hook, owner = fixture.groups()
        module, _, title = owner.rpartition(".") if hook.endswith("Class") else (owner, "", "")
        file, name = file_of(module), " > ".join(filter(None, [title, hook]))
    elif test.id().startswith(kind.__module__ + "."):
        file, name = file_of(kind.__module__), "%s > %s" % (kind.__qualname__, test._testMethodName)
    else:
        file, name = "", test.id()
    run.add(test.id(), file, name, status, message)


def watch(result):
    unhook()
    run = Run()
    outcomes = {
        "addSuccess": lambda test: (test, "passed", None),
        "addFailure": lambda test, error: (test, "failed", error),
        "addError": lambda test, error: (test, "failed", error),
        "addSkip": lambda test, reason: (test, "skipped", None),
        "addExpectedFailure": lambda test, error: (test, "skipped", None),
        "addUnexpectedSuccess": lambda test: (test, "failed", (AssertionError, "unexpected success")),
        "addSubTest": lambda test, subtest, error: (test, "failed" if error else "passed", error),
    }

    def before_call(name, listener):
        real = getattr(result, name)

        def method(*args, **kwargs):
            safely(listener, *args, *kwargs.values())
            return real(*args, **kwargs)

        setattr(result, name, method)

    for name, outcome in outcomes.items():
        before_call(name, lambda *args, outcome=outcome: add_unittest(run, *outcome(*args)))
    before_call("stopTestRun", lambda: run.end(result.shouldStop))


def listen_to_unittest(module):
    def start(result):
        super(module.TextTestResult, result).startTestRun()
        if not active:
            safely(watch, result)

    module.TextTestResult.startTestRun = start
