"""`sales-lake inspect`: what a source holds, and the settings that would read it."""
