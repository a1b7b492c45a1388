"""From audio to final words: voice activity detection, endpointing and the commit policy."""
