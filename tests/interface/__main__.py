"""Add what is new in the public interface to its record. Nothing is ever taken out."""

from interface.facts import TOPICS, record_of, released

for topic, facts in TOPICS.items():
    lines = sorted(released(topic) | set(facts()))
    record_of(topic).write_text("".join(f"{line}\n" for line in lines))
