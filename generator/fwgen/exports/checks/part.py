from fwgen.exports import BundlePart
from fwgen.exports.checks.program import checks
from fwgen.exports.checks.self_test import self_test

SELF_TEST = BundlePart(self_test)
CHECKS = BundlePart(checks)
