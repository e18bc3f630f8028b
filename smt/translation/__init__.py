"""Model folders, and translating ordinary text with one."""
