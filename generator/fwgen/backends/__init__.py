"""From IR to text: C, GNU assembly and PeachPy."""
