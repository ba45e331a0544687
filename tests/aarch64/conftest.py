from objects.fixtures import bundle, generate, workshop

__all__ = ["bundle", "generate", "workshop"]
