"""What lets a bundle's owner read and test it without fwgen: ref/, test/ and P_self_test."""
