#pragma once

#include <initializer_list>

#include "analysis/ops/cost/cost.h"

namespace roofwalk {

// Adds up a cost and writes down each step, so that a user can check it.
class Working {
public:
    // FLOPs are the product of `factors`, which `formula` names: "2 × M × N × K".
    void flops(std::string_view formula, std::initializer_list<double> factors);
    void flopsPerElement(double each, double elements);
    void movesDataOnly();

    // A null tensor, as for an optional argument that was left out, adds nothing.
    void read(std::string_view what, const Tensor* tensor);
    void write(std::string_view what, const Tensor* tensor);
    void read(std::string_view what, double elements, DType dtype);
    void write(std::string_view what, double elements, DType dtype);
    // For a buffer that may be read, written or both.
    void move(std::string_view what, double elements, DType dtype);
    void addBytes(std::string_view formula, double bytes);
    // Traffic that the trace can neither show nor rule out.
    void mayAlsoMove(double bytes, std::string_view why);
    void mayAlsoCompute(double flops, std::string_view why);
    // States what the figures take for granted beyond the shapes; see Cost::isInferred.
    void assume(std::string_view sentence);

    void note(std::string_view sentence);

    // No cost if a dtype was unknown, or if a figure is negative or beyond any real op's.
    CostResult finish(Math math);

private:
    void addTraffic(std::string_view verb, std::string_view what, double elements, DType dtype);

    Cost m_cost;
    double m_doubtfulBytes = 0;
    double m_doubtfulFlops = 0;
    bool m_dtypeUnknown = false;
    std::string m_flopLine;
    std::string m_notes;
};

}  // namespace roofwalk
