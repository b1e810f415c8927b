"""Small networks of kinds that torchvision and timm lack."""

import torch
from torch import nn
from torch.nn import functional

from .exporting import export, export_seeded


def convolutions(inputs, outputs):
    first, second = (nn.Conv2d(depth, outputs, 3, padding=1) for depth in (inputs, outputs))
    return nn.Sequential(first, nn.BatchNorm2d(outputs), nn.ReLU(), second, nn.LeakyReLU(0.1))


class UNetLevel(nn.Module):
    def __init__(self, inputs, width, levels_below):
        super().__init__()
        wider = 2 * width
        self.down = convolutions(inputs, width)
        self.below = nn.Sequential(
            nn.MaxPool2d(2),
            UNetLevel(width, wider, levels_below - 1)
            if levels_below > 1
            else convolutions(width, wider),
            nn.ConvTranspose2d(wider, width, 2, stride=2),
        )
        self.up = convolutions(wider, width)

    def forward(self, x):
        skipped = self.down(x)
        return self.up(torch.cat([skipped, self.below(skipped)], dim=1))


def u_net(_):
    return export_seeded(lambda: nn.Sequential(UNetLevel(3, 8, 3), nn.Conv2d(8, 2, 1)), 64, 17)


def espcn(_):
    def build():
        return nn.Sequential(
            *(nn.Conv2d(1, 64, 5, padding=2), nn.Tanh()),
            *(nn.Conv2d(64, 32, 3, padding=1), nn.Tanh()),
            *(nn.Conv2d(32, 9, 3, padding=1), nn.PixelShuffle(3)),
        )

    return export_seeded(build, 64, opset=13, channels=1)


def reflected(inputs, outputs, kernel, stride=1):
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, padding_mode="reflect"),
        nn.InstanceNorm2d(outputs, affine=True),
        nn.ReLU(),
    )


class Residual(nn.Sequential):
    def forward(self, x):
        return x + super().forward(x)


def style_transfer(_):
    def build():
        return nn.Sequential(
            *(reflected(3, 8, 9), reflected(8, 16, 3, 2), reflected(16, 32, 3, 2)),
            *(Residual(reflected(32, 32, 3), reflected(32, 32, 3)) for _ in range(3)),
            *(nn.Upsample(scale_factor=2), reflected(32, 16, 3)),
            *(nn.Upsample(scale_factor=2), reflected(16, 8, 3)),
            nn.Conv2d(8, 3, 9, padding=4, padding_mode="reflect"),
        )

    return export_seeded(build, 64, opset=13)


def digit_reader(outputs):
    return nn.Sequential(
        *(nn.Conv2d(1, 8, 5), nn.MaxPool2d(2), nn.PReLU(8)),
        *(nn.Conv2d(8, 16, 5), nn.MaxPool2d(2), nn.ELU()),
        *(nn.Flatten(), nn.Linear(256, 32), nn.ReLU(), nn.Linear(32, outputs)),
    )


class SpatialTransformer(nn.Module):
    def __init__(self):
        super().__init__()
        self.locate, self.classify = digit_reader(6), digit_reader(10)

    def forward(self, x):
        warp = torch.eye(2, 3) + 0.2 * self.locate(x).view(-1, 2, 3)
        grid = functional.affine_grid(warp, x.shape, align_corners=False)
        return self.classify(functional.grid_sample(x, grid, align_corners=False))


def spatial_transformer(_):
    return export_seeded(SpatialTransformer, 28, channels=1)


class Tagger(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = nn.Embedding(512, 32)
        self.lstm = nn.LSTM(32, 48, num_layers=2, bidirectional=True, batch_first=True)
        self.tag = nn.Linear(96, 9)

    def forward(self, tokens):
        return self.tag(self.lstm(self.embed(tokens))[0])


def lstm_tagger(_):
    torch.manual_seed(0)
    return export(Tagger(), {"input_ids": torch.zeros(1, 16, dtype=torch.int64)}, opset=14)
