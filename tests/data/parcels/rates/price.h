#pragma once

enum class Zone { local, national, overseas };

struct Parcel {
  int grams;
  double litres;
  bool fragile, insured;
};

Zone zone_of(const char *postcode);
int price(const Parcel &parcel, Zone zone, bool express);
int refund(int cents, int days_late);
