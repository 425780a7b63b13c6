"""From the analysed tree to the files of REX. `translation.translate` is the way in."""
