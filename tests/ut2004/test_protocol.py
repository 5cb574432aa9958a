import pytest
from hypothesis import given
from hypothesis import strategies as st

from botbench.sim.protocol import Jump, Move, Stop
from botbench.ut2004.protocol import (
    MAX_LINE_BYTES,
    Decoder,
    command_line,
    decode,
    encode,
    read_command,
)


def test_values_take_the_games_forms():
    line = encode("SLF", Health=4, Location=(1.0, -2.345, 1e-5), Name="a b", Ok=True, Gone=None)
    assert line == "SLF {Health 4} {Location 1.00,-2.35,0.00} {Name a b} {Ok True}\r\n"


def test_names_and_keys_ignore_case_and_numbers_may_come_from_java():
    message = decode("move {firstLocation 500.00000000000006,-1.0E-5, 44} {x TRUE}{Empty}")
    assert message.name == "MOVE"
    assert message.vector("FirstLocation") == (500.00000000000006, -1e-5, 44)
    assert message.truth("X") and message.text("Empty", "absent") == ""


@pytest.mark.parametrize("value", ["NaN", "Infinity", "1e999", "1_0", "", "2e9", "0x10"])
def test_what_is_no_usable_number_reads_as_missing(value):
    message = decode(f"A {{N {value}}} {{V 1,{value},3}}")
    assert message.optional_number("N") is None and message.vector("V") is None


@pytest.mark.parametrize("line", ["", "{A b}", "A {b", "A {b {c d}}", "A b", "GET / HTTP/1.1"])
def test_malformed_lines_are_no_messages(line):
    assert decode(line) is None


@given(st.text() | st.text("{}\r\n\x85\u2028 DIE"))
def test_no_text_can_forge_an_attribute_or_a_line(text):
    line = encode("PLR", Name=text, Team=1)
    [message] = Decoder().feed(line.encode())
    assert list(message.attributes) == ["name", "team"] and message.number("Team") == 1
    assert len(line.splitlines()) == 1


pieces = st.binary(max_size=8) | st.sampled_from([b"MOVE", b" {A 1,2,3}", b"{", b"\r\n", b"\n"])


@given(st.lists(pieces))
def test_any_bytes_decode_alike_however_they_are_cut(chunks):
    decoder = Decoder()
    messages = [message for chunk in chunks for message in decoder.feed(chunk)]
    assert messages == Decoder().feed(b"".join(chunks))


def test_an_overlong_line_is_skipped_whole():
    decoder = Decoder()
    assert not any(decoder.feed(b" " * MAX_LINE_BYTES) for _ in range(200))
    assert [message.name for message in decoder.feed(b"STOP\r\nPING\r\n")] == ["PING"]


@pytest.mark.parametrize(
    "command",
    [Move((1, 2, 3)), Move((1, 2, 3), (4, 5.25, 6)), Jump(), Jump(True, 0.06825, 600), Stop()],
)
def test_commands_survive_the_wire(command):
    assert read_command(decode(command_line(command))) == command
