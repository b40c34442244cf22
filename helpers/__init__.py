"""The small library under the news recommendation course. Start with the notebooks."""
