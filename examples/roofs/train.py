"""Trains a small U-Net to tell ground, flat roofs and pitched roofs apart."""

import argparse
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
import yaml
from model import UNet
from PIL import Image
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset
from torchvision.transforms.functional import to_tensor

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


class Roofs(Dataset):
    def __init__(self, folder: str, size: int) -> None:
        self.images = sorted(Path(folder, "images").glob("*.png"))
        self.masks = Path(folder, "masks")
        self.size = (size, size)

    def __len__(self) -> int:
        return len(self.images)

    def __getitem__(self, index: int) -> tuple[Tensor, Tensor]:
        path = self.images[index]
        image = Image.open(path).convert("RGB").resize(self.size)
        mask = Image.open(self.masks / path.name).resize(self.size, Image.Resampling.NEAREST)
        return to_tensor(image), torch.from_numpy(np.array(mask)).long()


@torch.no_grad()
def validate(model: nn.Module, loader: DataLoader) -> float:
    model.eval()
    scores = []
    for images, masks in loader:
        predicted = model(images.to(DEVICE)).argmax(dim=1)
        scores.append((predicted.cpu() == masks).float().mean().item())
    return sum(scores) / len(scores)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cfg", type=Path, required=True)
    cfg = yaml.safe_load(parser.parse_args().cfg.read_text())

    training = DataLoader(Roofs("data/train", cfg["train_size"]), cfg["batch_size"], shuffle=True)
    validation = DataLoader(Roofs("data/val", cfg["val_size"]), cfg["batch_size"])
    model = UNet(cfg["classes"]).to(DEVICE)
    optimizer = torch.optim.AdamW(model.parameters(), cfg["learning_rate"])
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, cfg["epochs"], eta_min=1e-5)

    best = 0.0
    for epoch in range(cfg["epochs"]):
        model.train()
        for images, masks in training:
            loss = F.cross_entropy(model(images.to(DEVICE)), masks.to(DEVICE), ignore_index=255)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        schedule.step()

        accuracy = validate(model, validation)
        print(f"epoch {epoch + 1}: accuracy {accuracy:.3f}")
        if accuracy > best:
            best = accuracy
            torch.save(model.state_dict(), "best.pth")


if __name__ == "__main__":
    main()
