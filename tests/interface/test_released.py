"""What a release offered is still there, and what is new has been recorded."""

import pytest

from interface.facts import TOPICS, header_facts, released


def assert_kept(record, present):
    gone, new = sorted(record - present), sorted(present - record)
    assert not gone, "Programs rely on these; bring them back:\n" + "\n".join(gone)
    assert not new, "Record these with `cd tests && python -m interface`:\n" + "\n".join(new)


@pytest.mark.parametrize("topic", TOPICS)
def test_the_interface_is_as_released(topic):
    assert_kept(released(topic), set(TOPICS[topic]()))


HEADER = "#define P_R 7\n#define P_WORKSPACE_BYTES 64\n/* Adds. */\nint p_add(uint8_t *out);\n"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("uint8_t", "uint32_t", "bring them back"),
        ("P_R 7", "P_R 8", "bring them back"),
        ("P_WORKSPACE_BYTES", "P_WORKSPACE_SIZE", "bring them back"),
        ("/* Adds. */", "void p_more(void);", "Record these"),
    ],
)
def test_a_change_is_noticed(old, new, message):
    with pytest.raises(AssertionError, match=message):
        assert_kept(set(header_facts(HEADER)), set(header_facts(HEADER.replace(old, new))))
