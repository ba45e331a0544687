"""The intermediate representation: its data, builder, interpreter and secrecy check."""
