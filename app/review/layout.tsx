export { ReviewFrame as default } from "@/components/review/review-frame";
