"""The one door to every LLM: guards, adapters, prices and budgets."""
