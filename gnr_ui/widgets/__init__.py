"""What the pages share: the frame, safe text, links and guards."""
