import threading
from concurrent.futures import ThreadPoolExecutor

from dictation.protocol.operations import AddTerm
from dictation.session.live import _in_slot


def test_rooms_that_rescore_for_a_new_term_do_not_keep_others_from_storing_words():
    started, done = threading.Event(), threading.Event()

    def rescore(_):
        started.set()
        done.wait(60)

    with ThreadPoolExecutor(6) as rooms:
        for _ in range(5):
            rooms.submit(_in_slot, rescore, AddTerm(written="Rao"))
        try:
            assert started.wait(60)
            assert rooms.submit(_in_slot, lambda: "stored").result(30) == "stored"
        finally:
            done.set()
