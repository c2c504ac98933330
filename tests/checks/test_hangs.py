import pytest
from checks.kernels import Kernels

SOURCE = """
VECTOR(no_preissue) {
    for (int t = 0; t < 2; ++t) {
        WAIT(MTE3_V, 2);  // @first_pass
        SYNC(V_MTE3);
        SET(MTE3_V, 2);  // @behind
    }
}
VECTOR(endless) {
    UB(a, 0, 8);
    WAIT(MTE2_V, 0);  // @endless
    for (;;) Duplicate(a, 0.0f, 8);
}
VECTOR(wrong_id) {
    SET(MTE2_V, 0);  // @other
    WAIT(MTE2_V, 1);  // @typo
}
VECTOR(wrong_way_in_a_loop) {
    GM(x); UB(a, 0, 8);
    for (int t = 0; t < 3; ++t) {
        DataCopy(a, xGm, 8);
        SET(MTE2_V, 0);
        WAIT(V_MTE2, 0);  // @reversed
        Muls(a, a, 2.0f, 8);
    }
}
VECTOR(second_set_mistyped) {
    SET(MTE2_V, 0);
    SET(MTE2_V, 0);
    WAIT(MTE2_V, 0);
    WAIT(MTE2_V, 1);
}
VECTOR(shared_id) {
    SET(V_MTE2, 0);
    WAIT(V_MTE2, 0);  // @tile
    WAIT(V_MTE2, 0);  // @stage
    SYNC(MTE2_V);
    SET(V_MTE2, 0);
}
VECTOR(wait_comes_first) {
    WAIT(MTE2_V, 0);
    SET(MTE2_V, 0);
}
VECTOR(set_every_pass) {
    for (int t = 0; t < 3; ++t) SET(MTE2_V, 0);  // @twice
    WAIT(MTE2_V, 0);
}
VECTOR(leaks_on_one_core) {
    SET(V_MTE2, 0);  // @leak
    if (GetBlockIdx() < n) WAIT(V_MTE2, 0);
}
"""


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    return Kernels(tmp_path_factory.mktemp("hangs"), SOURCE)


def related_lines(finding):
    return [related.location.line for related in finding.related]


def test_the_earliest_wait_is_blamed_and_its_set_is_shown(kernels):
    finding = kernels.only("no_preissue", "wait-without-set", "first_pass")
    assert related_lines(finding) == [kernels.lines["behind"]]
    assert "SetFlag<HardEvent::MTE3_V>(2) once before the loop" in finding.help


def test_scalar_code_does_not_run_for_ever_ahead_of_a_stuck_pipe(kernels):
    kernels.only("endless", "wait-without-set", "endless")


def test_a_set_with_another_id_is_pointed_out(kernels):
    assert related_lines(kernels.only("wrong_id", "wait-without-set", "typo")) == [kernels.lines["other"]]


def test_what_scalar_code_does_past_the_hang_is_no_second_fault(kernels):
    assert "same event and id" in kernels.only("wrong_way_in_a_loop", "wait-without-set", "reversed").help


def test_a_hang_that_follows_from_a_second_set_is_a_note(kernels):
    found = [(finding.rule, finding.severity) for finding in kernels.run("second_set_mistyped")]
    assert found == [("flag-set-twice", "error"), ("wait-without-set", "note")]


def test_both_users_of_a_shared_id_are_named(kernels):
    finding = kernels.only("shared_id", "wait-without-set", "stage")
    assert kernels.lines["tile"] in related_lines(finding)
    assert "its own id" in finding.help


def test_a_wait_holds_its_pipe_and_not_the_core(kernels):
    assert kernels.run("wait_comes_first") == []


def test_a_flag_set_twice_is_not_also_a_leak(kernels):
    kernels.only("set_every_pass", "flag-set-twice", "twice")


def test_a_leak_names_the_first_core_that_has_it(kernels):
    assert kernels.only("leaks_on_one_core", "flag-leak", "leak", n=2, blocks=4).context == "block 2"
    assert kernels.run("leaks_on_one_core", n=4, blocks=4) == []
