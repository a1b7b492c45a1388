"""The command's side of dictation into LibreOffice Writer. The other side is integrations/libreoffice."""
