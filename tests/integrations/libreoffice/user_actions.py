"""The user of Writer, run by LibreOffice's Python: a JSON call a line in, and its answer out."""

import json
import sys
import time
from contextlib import suppress

import uno
from com.sun.star.awt import KeyEvent
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException
from com.sun.star.lang import DisposedException

local = uno.getComponentContext().ServiceManager
while True:
    try:
        office = local.createInstance("com.sun.star.bridge.UnoUrlResolver").resolve(
            f"uno:pipe,name={sys.argv[1]};urp;StarOffice.ComponentContext"
        )
        break
    except NoConnectException:
        time.sleep(0.1)
make = office.ServiceManager.createInstance
desktop = make("com.sun.star.frame.Desktop")
documents = []


def options(**values):
    return tuple(PropertyValue(Name=name, Value=value) for name, value in values.items())


def view():
    return documents[-1].CurrentController.ViewCursor


def new():
    documents.append(desktop.loadComponentFromURL("private:factory/swriter", "_blank", 0, ()))
    documents[-1].CurrentController.Frame.activate()


def close(index=-1):
    documents.pop(index).close(True)


def close_all():
    for document in list(desktop.Components):
        document.close(True)
    documents.clear()


def adopt():
    documents[:] = desktop.Components
    return [document.URL for document in documents]


def command(name, **values):
    frame = documents[-1].CurrentController.Frame
    make("com.sun.star.frame.DispatchHelper").executeDispatch(frame, f".uno:{name}", "", 0, options(**values))


def write(text):
    command("InsertText", Text=text)


def stroke(key, modifiers=0, character="\0"):
    code = uno.getConstantByName(f"com.sun.star.awt.Key.{key}")
    return KeyEvent(KeyCode=code, Modifiers=modifiers, KeyChar=uno.Char(character))


def press(*key):
    event, toolkit = stroke(*key), make("com.sun.star.awt.Toolkit")
    event.Source = documents[-1].CurrentController.Frame.ContainerWindow
    toolkit.keyPress(event)
    toolkit.keyRelease(event)


def bind(key, name):
    modules = make("com.sun.star.ui.ModuleUIConfigurationManagerSupplier")
    keys = modules.getUIConfigurationManager("com.sun.star.text.TextDocument").getShortCutManager()
    keys.setKeyEvent(stroke(key), f".uno:{name}")


def find(text):
    search = documents[-1].createSearchDescriptor()
    search.SearchString, search.SearchCaseSensitive = text, True
    return documents[-1].findFirst(search)


def select(text):
    documents[-1].CurrentController.select(find(text))


def go_before(text):
    view().gotoRange(find(text).Start, False)


def go_after(text):
    view().gotoRange(find(text).End, False)


def go_back(steps):
    view().gotoEnd(False)
    view().goLeft(steps, False)


def selected():
    return view().String


def text(index=-1):
    return documents[index].Text.String


def paragraphs():
    return [paragraph.String for paragraph in documents[-1].Text]


def steps():
    return documents[-1].UndoManager.AllUndoActionTitles[::-1]


def look(text):
    place = find(text)
    tags = (
        each.Variant or f"{each.Language}-{each.Country}"
        for each in (place.CharLocale, place.CharLocaleComplex)
    )
    return dict(zip(("latin", "complex"), tags, strict=True), font=place.CharFontNameComplex)


def set_property(name, value):
    setattr(view(), name, value)


def insert(kind, **properties):
    thing = documents[-1].createInstance(f"com.sun.star.text.{kind}")
    for name, value in properties.items():
        setattr(thing, name, value)
    view().Text.insertTextContent(view(), thing, view().String != "")
    if kind == "TextTable":
        view().gotoRange(thing.getCellByName("A1").Start, False)


def cell():
    return documents[-1].TextTables[0].getCellByName("A1").String


def fields():
    return len(list(documents[-1].TextFields))


def has_bar(index=-1):
    return documents[index].CurrentController.hasInfobar("scribe-live")


def save(url, kind):
    documents[-1].storeToURL(url, options(FilterName=kind))


for line in sys.stdin:
    name, arguments, keywords = json.loads(line)
    print(json.dumps(globals()[name](*arguments, **keywords)), flush=True)
with suppress(DisposedException):
    desktop.terminate()
