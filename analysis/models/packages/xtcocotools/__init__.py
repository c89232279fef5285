"""The fork of pycocotools that mmpose uses."""
