"""Audio in and out: files, the microphone and the loudspeaker."""
