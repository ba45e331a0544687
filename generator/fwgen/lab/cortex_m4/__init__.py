"""Links a bundle for Cortex-M4, and runs it under Unicorn."""
