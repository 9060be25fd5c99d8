// The functions that an exported Python script may need. It gets only those that it calls.
import { PUT_BACK_ALL } from './dialect.ts';

export const PYTHON_HELPERS: Record<string, string> = {
  _data: `def _data(name):
    return os.path.join(_DATA, name)`,

  _load_json: `def _load_json(path):
    import json

    with open(path) as file:
        return json.load(file)`,

  _load_pickle: `def _load_pickle(path):
    import pickle

    class Reader(pickle.Unpickler):
        def persistent_load(self, text):
            return _unmasked(text)

    with open(path, "rb") as file:
        return Reader(file).load()`,

  _unmasked: `def _unmasked(text):
    """Puts back the secrets, from the environment."""
    import re

    if isinstance(text, (bytes, bytearray)):
        return type(text)(_unmasked(text.decode("utf-8")).encode("utf-8"))
    return re.sub(r"\\$\\{masked\\.(\\w+)\\}", lambda mark: os.environ[mark.group(1)], text)`,

  display: `def display(*values, **options):
    for value in values:
        print(value)
    return type("Display", (), {"update": staticmethod(display)})`,

  _close_figures: `def _close_figures():
    """Each cell started with no figure open."""
    import sys

    if "matplotlib.pyplot" in sys.modules:
        sys.modules["matplotlib.pyplot"].close("all")`,

  _command: `def _command(argv, cwd, env, stdin):
    import subprocess
    import sys

    path = os.path.dirname(sys.executable) + os.pathsep + os.environ.get("PATH", "")
    env = dict(dict(os.environ, PATH=path), **env)
    sys.stdout.flush()
    child = subprocess.Popen(argv, cwd=cwd, env=env, stdin=subprocess.PIPE)
    child.communicate(stdin.encode("utf-8"))
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, argv)`,

  _cell: `def _cell(source, _loop=[]):
    """Runs source as a notebook does: it may await, and its last value becomes _."""
    import ast
    import asyncio
    import inspect

    tree = ast.parse(source)
    if tree.body and isinstance(tree.body[-1], ast.Expr):
        tree.body[-1] = ast.Assign([ast.Name("_last", ast.Store())], tree.body[-1].value)
    code = compile(ast.fix_missing_locations(tree), "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    waiting = eval(code, globals())
    if inspect.iscoroutine(waiting):
        _loop[:] = _loop or [asyncio.new_event_loop()]
        _loop[0].run_until_complete(waiting)
    last = globals().pop("_last", None)
    if last is not None:
        globals()["_"] = last`,

  _ipython: `def _ipython(source):
    """Runs source that has IPython's own syntax."""
    import sys

    from IPython.core.interactiveshell import InteractiveShell

    InteractiveShell.instance(user_module=sys.modules["__main__"]).run_cell(source).raise_error()`,

  _reload: `def _reload(path):
    """Takes in an edit of a module, as %autoreload did."""
    import sys

    try:
        from IPython.extensions.autoreload import superreload as reload
    except ImportError:
        from importlib import reload

    for module in list(sys.modules.values()):
        fields = getattr(module, "__dict__", {})
        if os.path.realpath(fields.get("__file__") or "") == path:
            # Bytecode hides an edit of the same size in the same second.
            if os.path.exists(fields.get("__cached__") or ""):
                os.remove(module.__cached__)
            reload(module)`,

  _start_from: `_borrowed = {}


def _start_from(path, kept=None, borrow=False):
    """Makes a file as the session found it. What is there now is set aside, never deleted."""
    import atexit
    import shutil
    import sys
    import tempfile

    def read(name):
        with open(name, "rb") as file:
            return file.read()

    if kept:
        wanted = _unmasked(read(_data(kept))) if kept.endswith(".masked") else read(_data(kept))
        if os.path.isfile(path) and os.path.getsize(path) == len(wanted) and read(path) == wanted:
            return
    aside = None
    if os.path.lexists(path):
        _make_folder(_DATA)
        aside = os.path.join(tempfile.mkdtemp(prefix="set-aside-", dir=_DATA), os.path.basename(path))
        shutil.move(path, aside)
    if borrow and path not in _borrowed:
        _borrowed[path] = aside
        atexit.register(_put_back)
    elif aside:
        sys.stderr.write("Set aside: %s\\n" % aside)
    if kept:
        _make_folder(os.path.dirname(path))
        with open(path, "wb") as file:
            shutil.copymode(_data(kept), path)
            file.write(wanted)


def _put_back():
    import shutil

    while _borrowed:
        path, aside = _borrowed.popitem()
        if os.path.lexists(path):
            os.remove(path)
        if aside:
            shutil.move(aside, path)
            os.rmdir(os.path.dirname(aside))`,

  _spare: `def _spare(trees, folders):
    """Keeps the files that are there before the steps run. At the end, one that they deleted goes back, or is set
    aside if its folder is in use, where it might be taken for a part of the new results."""
    import atexit
    import shutil
    import sys
    import tempfile

    shelf, kept = tempfile.mkdtemp(prefix="spared-"), []

    def keep(path, root, depth):
        copy = os.path.join(shelf, str(len(kept)))
        if os.path.islink(path):
            os.symlink(os.readlink(path), copy)
        elif os.path.isfile(path) and os.access(path, os.R_OK):
            try:
                (os.link if os.path.getsize(path) > 1e6 else shutil.copy2)(path, copy)
            except OSError:
                shutil.copy2(path, copy)
        else:
            is_open = depth and os.path.isdir(path) and os.access(path, os.R_OK)
            for name in os.listdir(path) if is_open else []:
                keep(os.path.join(path, name), root, depth - 1)
            return
        kept.append((path, root, copy))

    def finish():
        in_use = [root for root in trees + folders if os.path.lexists(root)]
        aside = None
        while kept:
            path, root, copy = kept.pop(0)
            if os.path.lexists(path):
                continue
            if root in in_use and not os.environ.get("${PUT_BACK_ALL}"):
                if not aside:
                    _make_folder(_DATA)
                    aside = tempfile.mkdtemp(prefix="set-aside-", dir=_DATA)
                    sys.stderr.write("Set aside: %s\\n" % aside)
                path = os.path.join(aside, os.path.relpath(path, os.path.dirname(root)))
            _make_folder(os.path.dirname(path))
            shutil.move(copy, path)
        shutil.rmtree(shelf, ignore_errors=True)

    for root in trees + folders:
        keep(root, root, -1 if root in trees else 1)
    atexit.register(finish)
    return finish`,

  _make_folder: `def _make_folder(path):
    if not os.path.isdir(path):
        os.makedirs(path)`,
};
