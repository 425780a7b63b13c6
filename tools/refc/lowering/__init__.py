"""Turn the analysed tree into the files of REX. The entry is `translation.translate`."""
